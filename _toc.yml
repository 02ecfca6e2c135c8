format: jb-book
root: book/index
parts:
  - caption: "Part I. Why squares?"
    numbered: 2
    chapters:
      - glob: book/0[1-5]-*
