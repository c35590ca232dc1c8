// Sends this process's TLS connections to the stand-in, in the clear. Every SDK keeps its own URLs and its own client,
// and none can reach anything but loopback.
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import tls from "node:tls";

tls.connect = (_options, onSecure) => {
  const socket = net.connect(Number(process.env.STAND_IN_PORT), "127.0.0.1", () => socket.emit("secureConnect"));
  if (onSecure) socket.once("secureConnect", onSecure);
  return socket;
};
syncBuiltinESMExports();
