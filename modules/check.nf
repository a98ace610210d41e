process CHECK {
    cache false

    input:
    tuple path(samplesheet, stageAs: 'inputs/samplesheet/*'), path(germline, stageAs: 'inputs/germline/*'), path(constants, stageAs: 'inputs/constant_genes/*'), path(gene_sets, stageAs: 'inputs/gene_sets/*')
    tuple path(expression, stageAs: 'inputs/expression/*'), path(clinical, stageAs: 'inputs/clinical/*'), path(symbols, stageAs: 'inputs/feature_symbols/*'), path(sample_map, stageAs: 'inputs/sample_map/*')
    tuple path(expression2, stageAs: 'inputs/validation_expression/*'), path(clinical2, stageAs: 'inputs/validation_clinical/*'), path(symbols2, stageAs: 'inputs/validation_feature_symbols/*'), path(sample_map2, stageAs: 'inputs/validation_sample_map/*')
    stdin

    output:
    path 'plan.json', emit: plan

    script:
    """
    check.py
    """
}
