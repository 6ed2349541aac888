// A frame of a Go stack is two lines: the function, then its file.
const STANDARD = `(${`archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag
  fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp runtime slices sort
  strconv strings sync syscall testing text time unicode unique vendor weak`.replace(/\s+/g, "|")})`;

export const frameSigns = {
  // Without its function, only the offset tells a frame from a position in a message.
  frame: /^\s*\S+\.go:\d+ \+0x\w+$/,
  twoLineFrame: /^\s*(created by \S.*|(panic|[^\s.]+\.\S+)\(.*\))\n.*\.(go|s):\d+( \+0x.*)?$/,
  foreignFrame: [
    /\/pkg\/mod\/|@v\d\S*\.go:|\b_testmain\.go:/,
    // GOROOT may be anywhere, or trimmed off. A project's own `src/sync` has its module's name before the function.
    new RegExp(String.raw`^\s*(created by )?(panic\(|${STANDARD}[./]).*\n\s*(.*/src/)?${STANDARD}/`),
    new RegExp(String.raw`^.*/src/${STANDARD}/\S+\.go:\d+ \+0x\w+$`),
  ],
  noise: /^\s*goroutine \d+ \[.*\]:$/,
};
