import assert from "node:assert/strict";
import test from "node:test";
import { total } from "../src/cart.js";

test("an empty cart costs nothing", () => assert.equal(total([]), 0));
test("three teas cost three times one", () => assert.equal(total([{ cents: 250, count: 3 }]), 750));
