- id: bindnav-check
  name: bindnav check
  description: Finds breaks between Python and its C, C++, CUDA, Cython or Rust bindings.
  entry: bindnav check
  language: python
  pass_filenames: false
  # A pattern of files would not do: pre-commit matches none that a commit deletes.
  always_run: true
- id: bindnav-stubs
  name: bindnav stubs
  description: Fails if a stub of a native module is missing or out of date.
  entry: bindnav stubs --check
  language: python
  pass_filenames: false
  always_run: true
