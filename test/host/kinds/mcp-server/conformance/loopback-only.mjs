// The conformance runner's servers would listen on every interface.
import net from "node:net";

const { listen } = net.Server.prototype;
// With a host argument `listen` binds asynchronously, but the runner reads the port at once. A bound socket avoids that.
net.Server.prototype.listen = function (port, callback) {
  return listen.call(this, new net.BoundSocket({ host: "127.0.0.1", port }), callback);
};
