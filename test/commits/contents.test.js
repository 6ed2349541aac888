import { describe, expect, test } from "vitest";
import { makeRepo } from "../support/repo.js";
import { addTask, NO_LADDER } from "../support/words.js";
import { also, words } from "./support.js";

const config = { limits: NO_LADDER };
const within = (...files) => [addTask("one", { files: ["lib/one.js", ...files] })];
const rejection = ({ report }) => report.rejections.map(({ gate, detail }) => `${gate}: ${detail}`).join();

describe("a file that git ignores", () => {
  const files = { ".gitignore": "parts\n*.log\ndist\n.env\nlocal.json\n" };
  const WRITE = "mkdir -p lib/parts; echo 2 > lib/parts/two.js; echo x > lib/parts/x.log";
  const IMPORT = `${WRITE}; echo 'import "./parts/two.js";' >> lib/one.js`;

  test.each([
    ["by name", "lib/parts/two.js", WRITE],
    ["by its folder", "lib/parts", WRITE],
    ["by a wide glob, and is imported", "lib/**", IMPORT],
  ])("is committed where it is planned %s", async (_, scope, command) => {
    const repo = words({ files, config, worker: also(command) });
    expect(repo.landed((await repo.runPlan(within(scope))).report)).toEqual(["lib/one.js", "lib/parts/two.js"]);
  });

  test("is out of scope like any other where it is imported and not planned", async () => {
    const repo = words({ files, config, worker: also(IMPORT) });
    expect(rejection(await repo.runPlan(within()))).toMatch(/^scope: It changed lib\/parts\/two.js/);
  });

  test("is rejected where it is imported from among the user's own", async () => {
    const repo = words({ files, config, worker: also(IMPORT) });
    repo.write({ "lib/parts/mine.js": "" });
    expect(rejection(await repo.runPlan(within("lib/**")))).toMatch(/^scope: It needs lib\/parts\/two.js,/);
  });

  test("stays out where it is output", async () => {
    const repo = words({
      files: { ...files, "src/sum.ts": "" },
      config,
      worker: also(
        `mkdir dist parts lib/parts; touch dist/a.js parts/sum.js a.log; echo '// Generated' > lib/parts/pb.js
        printf 'import "%s";\n' ../dist/a.js ../parts/sum.js ./parts/pb.js >> lib/one.js`,
      ),
    });
    expect(repo.landed((await repo.runPlan(within("**"))).report)).toEqual(["lib/one.js"]);
  });

  test("cannot be planned where it is the user's own", async () => {
    const repo = words({ files });
    repo.write({ "local.json": "{}" });
    const { code, stdout, stderr } = await repo.runPlan(within("local.json", ".env"));
    expect([code, repo.calls()]).toEqual([2, []]);
    expect(stdout + stderr).toMatch(/local.json\S+ is a local file.*\.env\S+ is a local file/s);
  });
});

describe("what holds only on this machine", () => {
  test("a link into the worktree becomes relative", async () => {
    const repo = words({ config, worker: also('ln -s "$PWD/lib/one.js" lib/alias.js') });
    const { report } = await repo.runPlan(within("lib/alias.js"));
    expect(repo.git("show", `${report.branch}:lib/alias.js`)).toBe("one.js");
  });

  test.each([
    ["a link to a file beside the worktree", "touch ../beside; ln -s ../../beside lib/alias.js"],
    ["the worktree's path in a file", "echo \"import '$PWD/lib/one.js';\" > lib/alias.js"],
  ])("%s is rejected", async (_, command) => {
    const repo = words({ config, worker: also(command) });
    expect(rejection(await repo.runPlan(within("lib/alias.js")))).toMatch(/^scope: It points lib\/alias.js/);
  });

  test("an executable bit is kept where the user's git overlooks it", async () => {
    const repo = words({ config, worker: also("touch a.sh b.sh; chmod +x a.sh; git add --chmod=+x b.sh") });
    repo.git("config", "core.fileMode", "false");
    const { report } = await repo.runPlan(within("*.sh"));
    expect(repo.git("ls-tree", report.branch, "a.sh", "b.sh").match(/^\d+/gm)).toEqual(["100755", "100755"]);
  });
});

describe("a submodule", () => {
  function withSubmodule(worker) {
    const repo = words({ config, worker });
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", makeRepo({ "rate.js": "2\n" }).dir, "deps/rate");
    repo.commit();
    return repo;
  }

  test("holds no planned file", async () => {
    const repo = withSubmodule();
    const { code, stdout, stderr } = await repo.runPlan(within("deps/rate/*.js"));
    expect([code, repo.calls()]).toEqual([2, []]);
    expect(stdout + stderr).toContain("inside the submodule deps/rate");
  });

  test.each([
    ["an edit", "echo 3 > rate.js"],
    ["a new file", "echo 3 > more.js"],
    ["a commit", "echo 3 > rate.js; git -c user.name=a -c user.email=a@example.com commit -qam x"],
  ])("with %s in it is out of scope", async (_, command) => {
    const repo = withSubmodule(also(`cd deps/rate; ${command}`));
    expect(rejection(await repo.runPlan(within("deps")))).toMatch(/^scope: It changed deps\/rate.*submodule/);
  });

  test("that is not checked out takes no file either", async () => {
    const repo = withSubmodule(also("echo 3 > deps/rate/rate.js"));
    repo.git("submodule", "deinit", "-f", "deps/rate");
    expect(rejection(await repo.runPlan(within()))).toMatch(/^scope: It changed deps\/rate\/rate.js/);
  });

  test("may get a build's leavings", async () => {
    const repo = withSubmodule(also("touch deps/rate/rate.o"));
    expect((await repo.runPlan(within())).report.status).toBe("DONE");
  });
});

describe("a filter with its key in the git folder", () => {
  const files = { ".gitattributes": "*.private filter=crypt\n" };
  function unlocked(worker) {
    const repo = words({ files, config, worker });
    repo.write({ ".git/crypt/key": "n-za-m" });
    for (const way of ["clean", "smudge"])
      repo.git("config", `filter.crypt.${way}`, 'key=$(cat "$(git rev-parse --git-dir)/crypt/key") && tr a-z $key');
    repo.git("config", "filter.crypt.required", "true");
    repo.commit({ "a.private": "plain\n" });
    return repo;
  }

  test("works in a worktree, whose removal spares the key", async () => {
    const repo = unlocked(also("git status; grep plain a.private; echo words >> a.private"));
    const { report } = await repo.runPlan(within("a.private"));
    expect(repo.git("show", `${report.branch}:a.private`)).toBe("cynva\njbeqf");
    await repo.gaffer("clean");
    expect(repo.read(".git/crypt/key")).toBe("n-za-m");
  });

  test("cannot be switched off by the work", async () => {
    const repo = unlocked(also(": > .gitattributes; echo words >> a.private"));
    expect(rejection(await repo.runPlan(within("a.private", ".gitattributes")))).toMatch(/^secrets: .*plain text/);
    expect(repo.git("log", "--all", "--format=%H", "-Splain", "--", "a.private")).toBe("");
  });

  test("that is locked lets no plain text in", async () => {
    const repo = words({ files, config, worker: also("echo plain > lib/b.private") });
    const { stdout, stderr } = await repo.runPlan(within("lib/b.private"));
    expect(stdout + stderr).toContain("Unlock it first");
    expect(rejection(await repo.runPlan(within("lib")))).toMatch(/^secrets: .*lib\/b.private .*as plain text/);
  });
});
