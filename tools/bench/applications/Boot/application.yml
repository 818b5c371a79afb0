app:
  word: hello
  patience: 1s
