// Files that tell people about the product.
import { languageOf } from "../../languages/table.js";
import { isTestFile } from "../../languages/test-files.js";

const PROSE =
  /\.(mdx?|markdown|rst|txt|adoc|rdoc|pod|org|html?|[1-8])$|(^|\/)(docs?\/|openapi|swagger)|schema\.\w+$|(^|\/)(README|CHANGE(S|LOG)|NEWS|HISTORY)$/i;
/** A page, a schema or a list of requirements may also be what the product is made of. */
const ONLY_PROSE = /\.(md|markdown|rst|adoc|rdoc)$|(^|\/)(README|CHANGE(S|LOG)|NEWS|HISTORY|AUTHORS)(\.txt)?$/i;

export const isDocument = (path: string): boolean => !isTestFile(path) && !languageOf(path);

/** As against data, which may hold a test's input for the code to look up. */
export const describesProduct = (path: string): boolean => isDocument(path) && PROSE.test(path);

/** Below a source folder it may be a prompt or a template. */
export const isProse = (path: string): boolean =>
  ONLY_PROSE.test(path) && /^(docs?\/.*|\.changeset\/)?[^/]*$/.test(path);
