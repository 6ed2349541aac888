// Migrations for MySQL, and what each does on a real server to FIRST with ROWS in it.

export const FIRST = `# People and what they bought
CREATE TABLE \`users\` (
  \`id\` int unsigned NOT NULL AUTO_INCREMENT,
  \`Name\` varchar(40) NOT NULL DEFAULT '' COMMENT 'the user\\'s; own',
  \`bio\` text,
  \`role\` enum('user','admin') NOT NULL DEFAULT 'user',
  \`balance\` decimal(10,2) DEFAULT NULL,
  \`seen\` datetime(3) DEFAULT NULL,
  PRIMARY KEY (\`id\`),
  KEY \`by_name\` (\`Name\`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
CREATE TABLE IF NOT EXISTS orders (id bigint PRIMARY KEY, user_id int unsigned, total double);`;

export const ROWS = `INSERT INTO users VALUES (1, 'Ada', 'x', 'admin', 1.25, '2020-01-02 03:04:05.678'), (2, 'Bo', 'y', 'user', 2, NULL);
INSERT INTO orders VALUES (1, 1, 1.5), (2, 2, 2.25);`;

const users = (clause) => `ALTER TABLE \`users\` ${clause};`;
const DROP_B = users("DROP COLUMN b");
const NAME = "varchar(40) NOT NULL DEFAULT '' COMMENT 'the user\\'s; own'";
const [MAKE, UNMAKE] = ["CREATE TABLE n (a int);", "DROP TABLE n;"];
const ROUTINE = "BEGIN DELETE FROM orders; DELETE FROM users; END";

/** `safe`: down restores the schema and the rows. Otherwise it `loses` data, or leaves the schema `unrestored`. */
export const CASES = [
  ["safe", users("ADD COLUMN b int unsigned NULL AFTER `id`"), DROP_B],
  ["safe", users("ADD b tinyint(1) NOT NULL DEFAULT 0, ALGORITHM=INSTANT"), DROP_B],
  ["safe", users("ADD (b int, c json)"), users("DROP b, DROP c")],
  ["safe", users("ADD b int AS (balance * 2) NULL"), DROP_B],
  ["safe", users("ADD b timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP"), DROP_B],
  ["safe", users("ADD INDEX by_role (role)"), users("DROP INDEX by_role")],
  ["safe", users("ADD KEY (role)"), users("DROP KEY role")],
  ["safe", "CREATE UNIQUE INDEX by_balance ON users (balance);", "DROP INDEX by_balance ON users;"],
  ["safe", users("DROP KEY by_name"), "CREATE INDEX by_name ON users (name);"],
  ["safe", users("ADD b int, ADD INDEX by_b (b)"), DROP_B],
  [
    "safe",
    "ALTER TABLE orders ADD CONSTRAINT buyer FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE SET NULL;",
    "ALTER TABLE orders DROP FOREIGN KEY buyer, DROP INDEX buyer;",
  ],
  ["safe", users(`MODIFY Name ${NAME.replace("40", "80")}`), users(`MODIFY Name ${NAME}`)],
  ["safe", users("MODIFY bio mediumtext"), users("MODIFY COLUMN bio TEXT NULL")],
  [
    "safe",
    users("MODIFY role enum('user','admin','guest') NOT NULL DEFAULT 'user'"),
    users("MODIFY role ENUM('user', 'admin') DEFAULT 'user' NOT NULL"),
  ],
  ["safe", users("MODIFY balance decimal(12,2)"), users("MODIFY balance NUMERIC(10, 2)")],
  ["safe", users("ALTER role SET DEFAULT 'admin'"), users("ALTER COLUMN role SET DEFAULT 'user'")],
  ["safe", users("CHANGE bio about text"), users("RENAME COLUMN about TO bio")],
  ["safe", "RENAME TABLE orders TO sales;", "ALTER TABLE sales RENAME orders;"],
  ["safe", `SET FOREIGN_KEY_CHECKS=0; # don't; DROP TABLE users;\n${MAKE}`, "DROP TABLE IF EXISTS n;"],
  ["safe", "CREATE TABLE IF NOT EXISTS n (a int) ENGINE=InnoDB; ALTER TABLE n ADD b int NOT NULL;", UNMAKE],
  ["safe", "CREATE TABLE n LIKE users; INSERT INTO n SELECT * FROM users; TRUNCATE n;", UNMAKE],
  ["safe", `DELIMITER //\nCREATE PROCEDURE wipe() ${ROUTINE}//\nDELIMITER ;`, "DROP PROCEDURE wipe;"],
  ["safe", "CREATE TABLE n (a text); INSERT INTO n VALUES ('it\\'s; DROP TABLE users; --'), (\"a;\\\"b\");", UNMAKE],
  ["loses", users("DROP bio"), users("ADD bio text AFTER Name")],
  ["loses", `# it's unused\n${users("DROP `bio`")} # that's all`, users("ADD bio text AFTER Name")],
  ["loses", `/*!50000 ${users("DROP bio").slice(0, -1)} */; ${MAKE}`, `${users("ADD bio text AFTER Name")} ${UNMAKE}`],
  ["loses", users("MODIFY balance decimal(10,0)"), users("MODIFY balance decimal(10,2)")],
  ["loses", users("CHANGE balance balance int"), users("MODIFY balance decimal(10,2)")],
  ["loses", users("MODIFY seen date"), users("MODIFY seen datetime(3)")],
  ["loses", users("MODIFY seen datetime"), users("MODIFY seen datetime(3)")],
  ["loses", "ALTER TABLE orders MODIFY total int;", "ALTER TABLE orders MODIFY total double;"],
  ["loses", `DELETE FROM orders ORDER BY id LIMIT 1; ${MAKE}`, UNMAKE],
  ["loses", `DELETE o FROM orders o JOIN users u ON u.id = o.user_id WHERE u.role = 'admin'; ${MAKE}`, UNMAKE],
  ["loses", `TRUNCATE \`orders\`; ${MAKE}`, UNMAKE],
  ["loses", `UPDATE users u JOIN orders o ON o.user_id = u.id SET u.bio = NULL; ${MAKE}`, UNMAKE],
  ["unrestored", users("ADD b int, ADD c int"), DROP_B],
  ["unrestored", MAKE, "SELECT 1;"],
  ["unrestored", users("ADD INDEX by_role (role)"), "DO 0;"],
  ["unrestored", users("MODIFY bio longtext"), users("MODIFY bio mediumtext")],
  ["unrestored", users(`MODIFY Name ${NAME.replace("40", "80")}`), users("MODIFY Name varchar(40)")],
  ["unrestored", users("ALTER role SET DEFAULT 'admin'"), users("ALTER role DROP DEFAULT")],
  [
    "unrestored",
    "ALTER TABLE orders ADD CONSTRAINT buyer FOREIGN KEY (user_id) REFERENCES users (id);",
    "ALTER TABLE orders DROP FOREIGN KEY buyer;",
  ],
  ["fails", users("ADD b int"), users("DROP c")],
  ["fails", users("ADD bio text"), users("DROP bio")],
  ["fails", users("ADD INDEX by_role (role)"), "DROP INDEX by_role;"],
  ["invents", users("ADD b int unsigned NOT NULL AFTER id"), DROP_B],
];
