process REPORT {
    input:
    tuple path('evaluation'), stdin

    output:
    path 'repertoire', emit: results

    script:
    """
    repertoire.py report
    """
}
