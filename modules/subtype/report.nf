process REPORT {
    input:
    tuple path('assessment'), '-'

    output:
    path 'subtype', emit: results

    script:
    """
    subtype.py report
    """
}
