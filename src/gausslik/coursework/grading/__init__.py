"""From a class's files to marks and feedback.

`run` takes a class through the stages: `intake`, `scoring`, `marks` and `reports`. `page` and
`exports` work on what it stored.

To *judge* an answer is to get its question's verdict, and to *score* it is to turn that into
points. A *mark* is the outcome for one question, and to *grade* is to do all this for a class.
"""
