- id: bindnav-check
  name: bindnav check
  description: Finds breaks between Python and its C, C++ or CUDA bindings.
  entry: bindnav check
  language: python
  pass_filenames: false
  files: \.(pyi?|c|cc|cpp|cxx|cu|hip|mm|h|hh|hpp|hxx|cuh|inc|inl|toml|yaml)$
