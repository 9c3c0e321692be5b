"""The tests of the site. They are a package so that they can share one browser, which closes after them."""
