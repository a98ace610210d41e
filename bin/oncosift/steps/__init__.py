"""One module a Nextflow process: read files, call the analysis, write files."""
