# For Tai-e: one source and one sink of each application that tools/bench/flows analyses.
sources:
  - {kind: param, method: "<app.Main: void main(java.lang.String[])>", index: "0[*]", type: java.lang.String}
  - {kind: param, method: "<app.Main$Api: byte[] manual(java.lang.String)>", index: 0}
sinks:
  - {method: "<javax.naming.InitialContext: java.lang.Object lookup(java.lang.String)>", index: 0}
  - {method: "<java.nio.file.Files: byte[] readAllBytes(java.nio.file.Path)>", index: 0}
transfers:
  - {method: "<java.lang.StringBuilder: java.lang.StringBuilder append(java.lang.String)>", from: 0, to: base}
  - {method: "<java.lang.StringBuilder: java.lang.String toString()>", from: base, to: result}
