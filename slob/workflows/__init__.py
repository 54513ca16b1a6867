"""One short module for each job, which joins the other packages."""
