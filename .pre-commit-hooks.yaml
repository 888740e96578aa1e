# The changed files are not passed on: most hold no claim, and a section cannot be read without the main file's
# macros and declarations. A change to any of them checks the main files that `args` names.
- id: etd-sym
  name: etd-sym
  description: Check the proof steps that a LaTeX paper, Markdown notes or a notebook mark with etd comments.
  language: python
  entry: etd-sym check
  args: [main.tex]
  files: (?i)\.(tex|sty|md|markdown|qmd|rmd|ipynb)$
  pass_filenames: false
