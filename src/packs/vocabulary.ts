/** Words that say nothing about a subject. */
export const GRAMMAR = `a an the and or but nor not no of to in on at by for from with without into onto out up down off over under
  as is are was were be been being it its this that these those there here we our us you your they their them he she i me my
  do does did done can could should would will must may might have has had if then than so when while where which who what why
  how all any each every some both more most less only also too very just per via vs etc about after before between across
  through again still please let lets make made get use used using add new need want like instead now
  gets getting makes making uses adds adding needs dont doesnt isnt cant wont didnt shouldnt another other existing pre non`;

/** Words that turn up in any programming job. They rank skills, but never load one alone. */
export const EVERYDAY = `fix bug issue problem change update remove delete rename replace refactor clean move split merge create
  build write read run start stop open close show hide print send load save store keep set setup put give take find check
  handle handling support implement improve convert generate generation parse parser format sort filter search compare comparison
  count compute calculate calculation return call pass fail failure error exception warning message log logging debug test unit
  code source file folder directory path line module package library function method class object type interface variable
  constant value name number string text list array map table row column field key index item entry element node tree graph
  input output result option flag argument parameter config configuration setting default version project app application
  program script tool helper util system pattern practice guide guideline reference doc documentation readme comment example
  user data time date day year second first last next one two three four five half small smaller large big long short fast
  faster slow speed performance optimize optimization memory size limit rate order state status step loop event action task job
  process flow workflow logic rule case edge empty missing wrong right correct invalid valid validate validation simple basic
  custom common main core base level full proper real local global public private internal external multi single double auto
  automatic automatically manage management strategy structure architecture design plan feature model view page content component
  service server client request response resource integration integrate detect detection analysis analyze review audit report
  link group team work worker pipeline chain block stream buffer context scope target template style prevent avoid ensure allow
  enable disable include export import extract extraction define apply select sync async await promise callback retry timeout
  safe stable dead deep depth drop negative positive binary recursive duplicate copy match point range round sum total
  part section header title word character language lint license typo dependency upgrade release platform environment
  python javascript typescript js ts json yaml markdown go rust java ws cli command end back way top high low old race condition score priority ship broken lost random see happen around away rather
  difference people everywhere place turn switch correct resolve cause insert reader writer iterative emitter mode throw zero space port progress operation
  engine machine picker connect connection push pop trace stack human readable asset hash address`;

/** Words of a subject that also have another sense, so that one of them alone does not name it. */
export const AMBIGUOUS = `api cache queue form secret react express password cron game subscription subscribe subscriber price
  permission role experiment contrast palette checkout inventory stock chart ticker tracking embedding retention portfolio
  physics translate translation locale font color colour monitor pay responsive plausible cannon polar`;

/** Words of work that belongs to no domain: algorithms, compilers, small utilities. Beside one, a subject needs more evidence. */
export const PLAIN_PROGRAMMING = `algorithm recursion recursive memoize complexity heap stack trie deque linkedlist bitset hashmap
  iterator generator traversal bfs dfs quicksort mergesort permutation palindrome anagram substring fibonacci factorial prime
  polynomial integer matrix arithmetic equation solver solve puzzle sudoku chess maze kata leetcode cipher checksum base64
  parser lexer tokenizer grammar ast compiler compile interpreter bytecode opcode emulator linker macro regex expression syntax
  allocator pointer segfault mutex semaphore goroutine thread coroutine kernel firmware daemon subprocess
  struct enum class trait generics constructor docstring typo linter formatter makefile cmake mypy
  stdin stdout stderr tty ascii unicode utf byte whitespace newline filename directory symlink tar traceback
  converter calculator subcommand shell readme encoder decoder utility`;

/** Words that must not lose their ending: Stripe is not "strip", nor a locale "local". */
export const UNSTEMMED = "stripe pricing locale locales https tracking trading embedding embeddings";

/** On each line, words that people use for the same subject. */
export const SYNONYMS = `accessibility accessible a11y aria wcag
  i18n internationalization internationalisation localization localisation localize localise l10n translate translation multilingual locale locales
  embedding embeddings
  auth authentication authenticate login logout signin sso
  authorization authorisation authorize rbac role
  kubernetes k8s kubectl pod helm
  docker dockerfile dockerize dockerise
  database db postgres postgresql mysql sqlite mongodb
  ssl tls https
  color colour
  secret credential
  vulnerability vulnerable cve
  llm openai anthropic gpt claude
  inventory stock
  tax vat gst
  tenant tenancy multitenant
  payment pay
  monitoring monitor observability
  invite invitation teammate
  owasp xss sqli
  retrieve retrieval
  typography font typeface
  infrastructure infra
  statistics statistical
  significant significance
  similar similarity
  limit limiter
  predict prediction
  deploy deployment
  compliance compliant
  subscription subscribe subscriber`;

/** Spellings that splitting into words would lose, and phrases whose words would mislead. */
export const COMPOUNDS: readonly [RegExp, string][] = [
  [/(?<=n)['’](?=t\b)/g, ""],
  [/\ba\/b\b/g, "ab"],
  [/\bn\+1\b/g, "nplusone"],
  [/\bthree\.js\b/g, "threejs"],
  [/\b(?:log|sign)(?:s|ged|ed|ging|ing)?[ -]in\b/g, "login"],
  [/\b(?:public|internal) api\b/g, "interface"],
  [/\b(?:priority|fifo|circular|double-ended) queue|\b(?:lru|lfu) cache/g, "structure"],
  [/\breact(?= to\b)|\bexpress(?= (?:the|an?|it|them|as)\b)/g, ""],
  [/\b(?:canonical|normal|closed|short|long|simplest|in the) form\b/g, "format"],
  [/\bsign(?:s|ed|ing)?[ -]?(?=ups?\b)/g, "sign"],
  [/\b(?:browser|firefox|safari) (?:add-?on|plugin|extension)/g, "browser extension"],
  [/\bdrill[ -]down/g, "drilldown"],
  [/\bnew (user|customer|account)/g, "newcomer $1"],
  [/\blog(?:s|ged|ging)? out\b/g, "logout"],
  [/\b(?:go|goes|going|went|is|was|are|were) down\b(?! (?:by|to|\d))/g, "outage"],
  [
    /\b(?:someone else|(?:an)?other (?:user|customer|people|person|company|companies|account|client)s?)['’]s?/g,
    "$& unauthorized",
  ],
  [/\b(?:get|post|put|patch|delete) \/(?=[a-z])/g, "endpoint "],
  [/\b(?:40[1349]|42[29]|50[234])s?\b/g, "http"],
  [/\broll(?:s|ed|ing)? (back|out)\b/g, "roll$1"],
  [/(?<=\d) ?%/g, " percent"],
  [/\bdrop[ -]offs?\b/g, "dropoff"],
  [/\bre-(?=render|deploy|fetch|rank)/g, "re"],
  [/\bhard[ -](?=cod)/g, "hard"],
  [/\bmemory leak|\bmember (?:function|variable)|\b(?:git|commit|push) hook/g, "code"],
  [/\blinked list/g, "linkedlist"],
  [/\b(?:hash|symbol|lookup) (?:table|map)/g, "hashmap"],
  [/\b([a-z]{3,}s|[a-z]+_[a-z]+)`? table\b/g, "$1 dbtable"],
  [/\bstack ?trace/g, "traceback"],
  [/\bfile extension|\bgit checkout/g, "file"],
  [/\be-(?=commerce|mail)/g, "e"],
];
