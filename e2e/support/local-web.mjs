// Preloaded into an app under test. It stands in for the network: connections to one made-up host go to a local port.
import net from "node:net";

const connect = net.connect;
net.connect = (options, ...rest) =>
  connect(
    options?.host === "docs.example" ? { host: "127.0.0.1", port: Number(process.env.LOCAL_WEB_PORT) } : options,
    ...rest,
  );
