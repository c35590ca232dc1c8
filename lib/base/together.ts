/** Waits for all, so that none is left at work when another throws. */
export async function together<Work extends readonly unknown[] | []>(work: Work) {
  await Promise.allSettled(work);
  return Promise.all(work);
}
