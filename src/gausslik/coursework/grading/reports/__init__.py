"""What people read: grades.csv, each student's feedback and the report on the class."""
