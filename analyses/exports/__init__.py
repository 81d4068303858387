"""Reports, analyses, case files and lists, as files to take away."""
