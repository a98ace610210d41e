"""One module a subcommand, each with ``main(arguments)``."""

COMMANDS = {
    "run": "Run the pipeline on a sample sheet, an expression matrix, or both",
    "check": "Say in seconds what was understood of the inputs, or list every fault",
    "annotate": "Turn reads or any clone table into an AIRR table",
    "predict": "Score new samples with the model folder of a run",
    "simulate": "Write a cohort with a known truth",
    "nextflow": "Call Nextflow itself: log, clean, run <git URL>",
}
