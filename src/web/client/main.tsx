import { render } from "preact";
import { takeToken } from "./lib/http.js";
import { App } from "./views/app.js";

takeToken();
render(<App />, document.body);
