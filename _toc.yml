format: jb-book
root: book/index
parts:
  - caption: "Part I. Why squares?"
    numbered: 2
    chapters:
      - file: book/01-lines
      - file: book/02-likelihood
      - file: book/03-loglik-rss
      - file: book/04-least-squares
      - file: book/05-misreadings
  - caption: "Part II. What the likelihood buys"
    numbered: 2
    chapters:
      - file: book/06-coefficients
      - file: book/07-variance
      - file: book/08-uncertainty
      - file: book/09-comparing
  - caption: "Part III. Change an assumption"
    numbered: 2
    chapters:
      - file: book/10-weights
      - file: book/11-curves
      - file: book/12-other-noise
      - file: book/13-priors
  - caption: "Part IV. In practice"
    numbered: 2
    chapters:
      - file: book/14-computing
      - file: book/15-software
      - file: book/16-analysis
  - caption: "Part V. Going further"
    numbered: 2
    chapters:
      - file: book/17-error-bars
      - file: book/18-distributions
      - file: book/19-wrong-model
      - file: book/20-posterior
  - caption: Using the book
    chapters:
      - file: book/running
      - file: book/language
      - file: book/workbench
      - file: book/checking
      - file: book/instructors
      - file: book/hosting
  - caption: Reference
    chapters:
      - file: book/primer
      - file: book/notation
      - file: book/formulas
      - file: book/glossary
      - file: book/api
      - file: book/references
