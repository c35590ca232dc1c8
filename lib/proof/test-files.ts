const IN_TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|specs?|e2e|testdata|__fixtures__|__snapshots__|__mocks__)\//i;
const NAMED_AS_TEST =
  /(?:^|\/)(?:tests?\.[cm]?[jt]sx?|tests\.py|test[_-][^/]+\.\w+|[^/]+[._-](?:test|spec)\.\w+|[^/]+Tests?\.(?:java|kt|cs|php|swift|scala)|conftest\.py)$/;
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|swift|scala|exs?|sh|c|cc|cpp)$/;

/** Tests, and the fixtures and helpers that go with them. */
export const isTestFile = (path: string) => IN_TEST_FOLDER.test(path) || NAMED_AS_TEST.test(path);

export const isCode = (path: string) => CODE.test(path);

/** A test written inside the file that it tests, which cannot be laid over the old code. */
export const isInlineTest = (line: string) =>
  /^\s*(?:#\[(?:\w+::)?test\b|#\[cfg\(test\)\]|>>> |test "|if \(import\.meta\.vitest\))/.test(line);
