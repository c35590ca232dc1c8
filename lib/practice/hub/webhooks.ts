import { createHmac, randomUUID } from "node:crypto";

const TIMEOUT_MS = 10_000;
const KEPT = 1000;

export interface WebhookTarget {
  url: string;
  secret: string;
}

export interface Delivery {
  id: string;
  event: string;
  payload: { action: string };
  /** The receiver's last answer: null until there is one, and 0 if it could not be reached. */
  status: number | null;
}

/** Sends in order, after the request that caused it, and like GitHub never tries again by itself. */
export class Webhooks {
  target: WebhookTarget | null = null;
  readonly deliveries: Delivery[] = [];
  private queue: Promise<unknown> = Promise.resolve();
  private readonly closing = new AbortController();

  send(event: string, payload: { action: string }): void {
    const { target } = this;
    if (!target) return;
    const delivery = { id: randomUUID(), event, payload: structuredClone(payload), status: null };
    if (this.deliveries.push(delivery) > KEPT) this.deliveries.shift();
    this.queue = this.queue.then(() => this.post(delivery, target));
  }

  async redeliver(id: string): Promise<number> {
    const delivery = this.deliveries.find((sent) => sent.id === id);
    if (!delivery) throw new Error(`No delivery has the id ${id}.`);
    if (!this.target) throw new Error("The webhook is off, so there is nowhere to redeliver to.");
    return this.post(delivery, this.target);
  }

  async settled(): Promise<void> {
    await this.queue;
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.settled();
  }

  private async post(delivery: Delivery, { url, secret }: WebhookTarget): Promise<number> {
    const body = JSON.stringify(delivery.payload);
    try {
      const response = await fetch(url, {
        method: "POST",
        body,
        headers: {
          "content-type": "application/json",
          "user-agent": "GitHub-Hookshot/practice",
          "x-github-delivery": delivery.id,
          "x-github-event": delivery.event,
          "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
        },
        redirect: "manual",
        signal: AbortSignal.any([this.closing.signal, AbortSignal.timeout(TIMEOUT_MS)]),
      });
      await response.body?.cancel();
      delivery.status = response.status;
    } catch {
      delivery.status = 0;
    }
    return delivery.status;
  }
}
