"""What runs in a student's notebook. It knows no right answer."""
