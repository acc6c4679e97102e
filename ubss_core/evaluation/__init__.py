"""Methods and other systems, scored over a folder of cases: cases -> runs -> statistics -> a report."""
