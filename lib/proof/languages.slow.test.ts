import { afterAll, describe, expect, test } from "vitest";
import { LANGUAGES, openProofs, widgetIn } from "@/e2e/support/proofs";
import { expectChecked, expectProven, ranAlone, SAME } from "@/e2e/support/verdicts";

// All but JavaScript. They share a file so that each toolchain is set up once, which takes longer than a proof.
const proofs = openProofs();
afterAll(proofs.close);

const { python, go, rust, java } = LANGUAGES;

describe.concurrent("each runner's report gives a flip beside a red test", () => {
  test.for([
    ["pytest", "python"],
    ["go test", "go"],
    ["cargo test", "rust"],
    ["Surefire", "java"],
  ])("%s", async ([, language]) => {
    const { source, fix, tests, equal } = LANGUAGES[language];
    const changed = tests({ even: equal(4, 2), odd: equal(5, 3) });
    const proof = await proofs.prove(
      { ...widgetIn(language), ...tests({ red: equal(8, 0) }, "Another") },
      { ...source(fix), ...changed },
    );
    expectProven(proof, Object.keys(changed)[0]);
    expect(ranAlone(proof)).toBe(true);
  });

  test("unittest", async () => {
    const { source, fix } = LANGUAGES.python;
    const file = (...cases) =>
      `import unittest\nimport lib\n\nclass Half(unittest.TestCase):\n${cases
        .map(
          ([title, a, b]) =>
            `    def test_${title}(self):\n        with self.subTest(n=1):\n            self.assertEqual(${a}, ${b})\n`,
        )
        .join("")}`;
    const proof = await proofs.prove(
      {
        ...source(),
        "test_another.py": file(["red", 1, 0]),
        "more/__init__.py": "",
        "more/test_more.py": file(["red", 1, 0]),
      },
      {
        ...source(fix, "def third(n):\n    return n / 3\n"),
        "test_half.py": file(["odd", "lib.half(5)", 3], ["new", "lib.third(3)", 1]),
      },
      { checks: [{ name: "test", command: "python3 -m unittest" }] },
    );
    expectProven(proof, "test_half.py");
    expect(ranAlone(proof)).toBe(true);
  });
});

describe.concurrent("other layouts", () => {
  test("a suite of more files than could be named to pytest is still narrowed", async () => {
    const { source, fix, tests, equal } = LANGUAGES.python;
    const many = Array.from({ length: 150 }, (_, n) => [
      `tests/${`${"deep".repeat(60)}/`.repeat(3)}test_${n}.py`,
      `def test_${n ? "green" : "red"}():\n    assert ${n}\n`,
    ]);
    const proof = await proofs.prove(
      { ...widgetIn("python"), ...Object.fromEntries(many) },
      { ...source(fix), ...tests({ even: equal(4, 2), odd: equal(5, 3) }) },
    );
    expectProven(proof, "tests/test_half.py");
    expect(ranAlone(proof)).toBe(true);
  });

  test("a new conftest.py that mends what the change broke gets a warning", async () => {
    const conftest = "import lib\n\nlib.half = lambda n: n // 2\n";
    const change = { ...python.source("0"), "tests/conftest.py": conftest };
    const { warnings } = await proofs.prove(widgetIn("python"), change);
    expect(warnings.map(({ message }) => message)).toEqual([expect.stringMatching(/would fail now.*test_even/)]);
  });

  test("Rust's inline tests are moved onto the old code", async () => {
    const { source, fix, files } = LANGUAGES.rust;
    const inline = (more) =>
      `\n#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn even() { assert_eq!(half(4), 2, "}}"); }\n${more}}\n`;
    const proof = await proofs.prove(
      { ...files, ...source(undefined, inline("")) },
      source(fix, inline("    #[test]\n    fn odd() { assert_eq!(half(5), 3); }\n")),
      { unguardedMs: 60_000 },
    );
    expect(proof, proof.reason).toMatchObject({
      verdict: "proven",
      flipped: [{ name: "tests::odd", path: "src/lib.rs" }],
      unguarded: [],
      warnings: [],
    });
  });
});

const SAMPLES = "#[cfg(test)]\nmod samples;\n";

/** Each is [language, name, the change, the reason for `checked`, more files for the base]. */
const TRAPS = [
  [
    "python",
    "an import inside the test",
    { ...python.source(undefined, "halve = half\n"), ...python.tests({ trap: "from lib import halve" }, "trap") },
    /do not load/,
  ],
  [
    "python",
    "an attribute that is probed for",
    {
      ...python.source(undefined, "class Box:\n    size = 1\n"),
      ...python.tests({ trap: 'assert hasattr(lib, "Box")' }, "trap"),
    },
    /`Box` is not there/,
  ],
  [
    "python",
    "a new keyword",
    {
      "lib.py": "def half(n, exact=False):\n    return n // 2\n",
      ...python.tests({ trap: "assert lib.half(4, exact=True) == 2" }, "trap"),
    },
    /is not there/,
  ],
  [
    "python",
    "a docstring",
    {
      "lib.py": 'def half(n):\n    """Halves."""\n    return n // 2\n',
      ...python.tests({ trap: "assert lib.half.__doc__" }, "trap"),
    },
    /only comments/,
  ],
  [
    "python",
    "a name that a package begins to pass on",
    {
      "lib.py": "from other import third\n\ndef half(n):\n    return n // 2\n",
      ...python.tests({ trap: 'assert hasattr(lib, "third")' }, "trap"),
    },
    /`third` is not there/,
    { "other.py": "def third(n):\n    return n // 3\n" },
  ],
  [
    "go",
    "a field that is found by reflection",
    {
      ...go.source(undefined, "type Box struct{ Size int }\n"),
      ...go.tests(
        { trap: 'if _, ok := reflect.TypeOf(Box{}).FieldByName("Size"); !ok { t.Fail() }' },
        "trap",
        'import "reflect"\n',
      ),
    },
    /`Size` is not there/,
    go.source(undefined, "type Box struct{}\n"),
  ],
  [
    "go",
    "a new function",
    {
      ...go.source(undefined, "func Halve(n int) int { return Half(n) }\n"),
      ...go.tests({ trap: "if Halve(4) != 2 { t.Fail() }" }, "trap"),
    },
    /do not load/,
  ],
  [
    "go",
    "a method that is found by reflection",
    {
      ...go.source(undefined, "type Box struct{}\n\nfunc (Box) Size() int { return 1 }\n"),
      ...go.tests(
        { trap: 'if !reflect.ValueOf(Box{}).MethodByName("Size").IsValid() { t.Fail() }' },
        "trap",
        'import "reflect"\n',
      ),
    },
    /`Size` is not there/,
    go.source(undefined, "type Box struct{}\n"),
  ],
  [
    "go",
    "a golden file",
    {
      ...go.source(SAME.go),
      "testdata/n": "4",
      ...go.tests(
        { trap: 'if n, _ := os.ReadFile("testdata/n"); string(n) != "4" { t.Fail() }' },
        "trap",
        'import "os"\n',
      ),
    },
    /pass without the change/,
  ],
  [
    "rust",
    "an inline test of a new function",
    rust.source(
      undefined,
      "pub fn halve(n: i32) -> i32 { half(n) }\n#[test]\nfn trap() { assert_eq!(halve(4), 2); }\n",
    ),
    /do not load|not build/,
  ],
  [
    "rust",
    "a helper that only tests compile",
    { ...rust.source(SAME.rust, "#[cfg(test)]\nconst N: i32 = 4;\n#[test]\nfn trap() { assert_eq!(half(N), 2); }\n") },
    /pass without the change/,
    rust.source(undefined, "#[cfg(test)]\nconst N: i32 = 9;\n"),
  ],
  [
    "rust",
    "a module that only tests compile, in a file of its own",
    {
      ...rust.source(undefined, `${SAMPLES}#[test]\nfn trap() { assert_eq!(half(samples::N), 2); }\n`),
      "src/samples.rs": "pub const N: i32 = 4;\n",
    },
    /no source|nothing to prove/,
    { ...rust.source(undefined, SAMPLES), "src/samples.rs": "pub const N: i32 = 9;\n" },
  ],
  [
    "java",
    "a constant that is found by its name",
    {
      ...java.source(undefined, "  public enum Mode { DOWN, UP }\n"),
      ...java.tests({ trap: 'Lib.Mode.valueOf("up".toUpperCase());' }, "Trap"),
    },
    /do not load/,
    java.source(undefined, "  public enum Mode { DOWN }\n"),
  ],
  [
    "java",
    "a new method",
    {
      ...java.source(undefined, "  public static int halve(int n) { return half(n); }\n"),
      ...java.tests({ trap: "assertEquals(2, Lib.halve(4));" }, "Trap"),
    },
    /before any test runs|not build/,
  ],
  [
    "java",
    "a method that is found by reflection",
    {
      ...java.source(undefined, "  public static int halve(int n) { return half(n); }\n"),
      ...java.tests({ trap: 'Lib.class.getMethod("halve", int.class);' }, "Trap"),
    },
    /do not load/,
  ],
];

describe.concurrent("none of these is proven", () => {
  test.for(TRAPS)("%s: %s", async ([language, , change, why, more]) => {
    expectChecked(await proofs.prove({ ...widgetIn(language), ...more }, change), why);
  });
});
