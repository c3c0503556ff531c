- &hook
  id: shiftlint
  name: shiftlint
  description: Report digit-count and varint-size loops. Built with cargo; needs LLVM 22.
  entry: shiftlint --force-exclude
  language: rust
  files: \.(c|cc|cpp|cxx|c\+\+|C|cppm|ixx|h|inc|hh|hpp|hxx|h\+\+|H|inl|ipp|tcc|tpp|rs)$
  require_serial: true

- <<: *hook
  id: shiftlint-fix
  name: shiftlint --fix
  description: Apply the safe fixes. Built with cargo; needs LLVM 22.
  entry: shiftlint --force-exclude --fix

- <<: *hook
  id: shiftlint-system
  description: Report digit-count and varint-size loops, with the shiftlint on PATH.
  language: system

- <<: *hook
  id: shiftlint-prebuilt
  description: Report digit-count and varint-size loops, with this version's release archive.
  entry: scripts/prebuilt --force-exclude
  language: script
