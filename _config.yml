title: Why Least Squares?
project: Why Least Squares?
author: the authors of Why Least Squares?
copyright: "2027"
# Only book/ is read, but Sphinx would still walk through these.
exclude_patterns: [".*", src, tests, notebooks]

execute:
  execute_notebooks: inline # {eval} needs a live kernel
  run_in_temp: true
  timeout: 90
  stderr_output: error

parse:
  myst_enable_extensions: [attrs_inline, colon_fence, deflist, dollarmath]

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false

sphinx:
  config:
    # Listed in full, to leave out Jupyter Book's theme, and its Thebe and toggle scripts.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_exercise
      - sphinx_proof
      - sphinxcontrib.bibtex
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - gausslik.publishing.extension
      - gausslik.publishing.slides
    include_patterns: ["book/*.md"]
    nitpicky: true
    bibtex_bibfiles: [book/references.bib]
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    nitpick_ignore_regex: [["py:.*", ".*"]] # docstrings name types that have no page here
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_param: false
    napoleon_use_rtype: false
    napoleon_use_ivar: true
    nb_eval_name_regex: ".+"
    nb_execution_raise_on_error: true
    nb_mime_priority_overrides: [["*", image/svg+xml, null]] # those are for the slides
    nb_render_markdown_format: myst
    numfig_format: { figure: "Figure %s" }
    html_theme: gausslik # in src/gausslik/publishing/web/theme
    html_theme_options: {}
    html_math_renderer: pieces
    html_additional_pages: { search: search.html }
    html_copy_source: false # the sources hold the solutions
    html_use_index: false
    html_domain_indices: false
    html_scaled_image_link: false
    html_secnumber_suffix: " "
    html_permalinks_icon: "#"
