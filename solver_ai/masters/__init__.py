"""Where secret rules come from: the generator, rule files and suites."""
