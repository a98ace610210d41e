process REPORT {
    input:
    tuple path('findings'), '-'

    output:
    path 'subtype', emit: results

    script:
    """
    subtype.py report
    """
}
