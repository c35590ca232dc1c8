export interface SampleIssue {
  title: string;
  body: string;
}

/** The demo model knows each of these by its title. */
export const SAMPLE_ISSUES = {
  bug: {
    title: 'parse("1.5h") returns five hours',
    body: [
      "A cache that we set to expire after `1.5h` lived for five hours.",
      '```js\nparse("1.5h"); // 18000000, and I expected 5400000\n```',
      "Nothing is thrown, so it took a while to notice. This is version 1.2.0.",
    ].join("\n\n"),
  },
  feature: {
    title: "Let format() keep only the largest units",
    body: [
      "`format(93784005)` gives `1d 2h 3m 4s 5ms`, which is too much for a status line. I would like an option:",
      '```js\nformat(93784005, { largest: 2 }); // "1d 2h"\n```',
      "Dropping the rest is fine. It does not need to round.",
    ].join("\n\n"),
  },
  question: {
    title: "Why are months not supported?",
    body: '`parse("3 months")` throws. Is that deliberate, and what should I use for a quarterly job?',
  },
  unclear: {
    title: "Wrong result sometimes",
    body: "The number is off for some of our values. Please fix.",
  },
} satisfies Record<string, SampleIssue>;
