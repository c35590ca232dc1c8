export const EXPLANATION =
  "The practice demo model is a script that knows only the sample issues. For anything else Foreman needs a real model: set `AI_GATEWAY_API_KEY`, `ANTHROPIC_API_KEY` or `OPENAI_API_KEY` in `.env`, and start it again.";
