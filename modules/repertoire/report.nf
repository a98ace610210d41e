process REPORT {
    input:
    tuple path('evaluation'), '-'

    output:
    path 'repertoire', emit: results

    script:
    """
    repertoire.py report
    """
}
