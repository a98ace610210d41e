"""The repertoire report, a module a section. It computes no statistic."""
