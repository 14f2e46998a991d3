using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(name = "main", worker = .worker), (name = "barrier", external = (http = ()))],
  sockets = [(name = "http", address = "127.0.0.1:0", service = "main")],
);

const worker :Workerd.Worker = (
  compatibilityDate = "2026-06-01",
  modules = [
    (name = "workerd.js", esModule = embed "bundled/workerd.js"),
    (name = "toolrun.wasm", wasm = embed "bundled/toolrun.wasm"),
  ],
  bindings = [(name = "BARRIER", service = "barrier")],
);
