import * as fc from "fast-check";
import { expect, test } from "vitest";
import { splice } from "./edit-file";
import { checkAddress, visibleText } from "./web-fetch";

const edit = (file, from, to) => splice(Buffer.from(file), from, to).toString();

test("a line inserted in a CRLF file ends in CRLF, and the BOM and `$&` survive", () => {
  expect(edit("\uFEFFone\r\ntwo\r\n", "one\n", "one\n$& new\n")).toBe("\uFEFFone\r\n$& new\r\ntwo\r\n");
});

test("an edit needs one match, and says how many there are", () => {
  expect(() => edit("a a a", "a", "b")).toThrow("occurs 3 times");
  expect(() => edit("a", "z", "b")).toThrow("occurs 0 times");
});

test("an edit changes no byte outside its match, in any encoding", () => {
  const bytes = fc.uint8Array({ maxLength: 40 }).map((array) => Buffer.from(array));
  fc.assert(
    fc.property(bytes, bytes, fc.stringMatching(/^[ -~é修]*$/), (before, after, text) => {
      const file = (middle) => Buffer.concat([before, Buffer.from(middle), after]);
      expect(splice(file("<the needle>"), "<the needle>", text)).toEqual(file(text));
    }),
    { seed: 3, numRuns: 300 },
  );
});

// These only parse an address. Nothing is requested.
test.each([
  "http://127.0.0.1/",
  "http://[::1]/",
  "http://2130706433/",
  "http://[::ffff:127.0.0.1]/",
  "http://10.0.0.1/",
  "file:///etc/passwd",
])("web_fetch refuses %s", (address) =>
  expect(() => checkAddress(address)).toThrow(/not a public address|http or https/),
);

test("web_fetch from a checkout reaches only the allowlist", () => {
  expect(checkAddress("https://DOCS.example/a", ["docs.example"]).hostname).toBe("docs.example");
  expect(() => checkAddress("https://docs.example.evil.example/", ["docs.example"])).toThrow(
    "not on the network allowlist",
  );
});

test("a page is read without what a browser would hide", () => {
  expect(visibleText("<p>Seen</p><p hidden>no</p><script>no</script><!-- no -->")).toBe("Seen");
});
