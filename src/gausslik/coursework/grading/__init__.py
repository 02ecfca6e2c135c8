"""From a class's files to marks and feedback."""
