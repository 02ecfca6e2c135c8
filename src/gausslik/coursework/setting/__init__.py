"""From an assignment to a course folder and its handout."""
