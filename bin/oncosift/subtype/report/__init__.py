"""The subtype report, a module a section. It computes no statistic."""
