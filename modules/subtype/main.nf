include { byParameter } from '../inputs'
include { PREPARE } from './prepare'
include { EMBED } from './embed'
include { CONSENSUS } from './consensus'
include { CLASSIFY } from './classify'
include { EVALUATE } from './evaluate'
include { REPORT } from './report'

// Every gather states how many items it expects, so that nothing is computed from some of the fits.
workflow SUBTYPE {
    take:
    plan
    inputs

    main:
    study_files = plan.combine(inputs).map { p, given -> byParameter(given.subMap(p.study_files)) }
    PREPARE(study_files, plan.map { p -> p.prepare })
    prepared = PREPARE.out.prepared
    splits = PREPARE.out.splits.map { archives -> [archives] }

    embeddings = plan.flatMap { p -> p.embeddings }
    batches = embeddings.flatMap { e -> e.batches.collect { batch -> [e, batch] } }
    fits = batches.combine(splits).map { e, batch, archives ->
        [batch.key, e.network, batch.spec, archives.findAll { archive -> archive.baseName in batch.splits }]
    }
    EMBED(fits)
    points = EMBED.out.points

    points_by_embedding = batches
        .map { e, batch -> [batch.key, groupKey(e.key, e.batches.size())] }
        .join(points)
        .map { _batch, embedding, archive -> [embedding, archive] }
        .groupTuple(sort: { archive -> archive.name })
        .map { embedding, archives -> [embedding.toString(), archives] }
        .mix(embeddings.filter { e -> !e.batches }.map { e -> [e.key, []] })
    consensus_specs = embeddings.map { e -> [e.key, e.spec] }
    CONSENSUS(points_by_embedding.join(consensus_specs).combine(splits))

    clusters = CONSENSUS.out.clusters
        .combine(plan)
        .map { folder, p -> [groupKey('clusters', p.embeddings.size()), folder] }
        .groupTuple(sort: { folder -> folder.name })
        .map { _key, folders -> [folders] }
    classify_spec = plan.map { p -> p.classify }
    CLASSIFY(clusters.combine(classify_spec).combine(prepared).combine(splits))
    classified = CLASSIFY.out.classified

    evaluate_spec = plan.map { p -> p.evaluate }
    gene_sets = inputs.map { given -> given.gene_sets ?: [] }
    EVALUATE(clusters.combine(evaluate_spec).combine(prepared).combine(classified), gene_sets)
    findings = EVALUATE.out.findings

    report_spec = plan.map { p -> p.report }
    REPORT(findings.combine(report_spec))
    results = REPORT.out.results

    emit:
    prepared
    splits
    points
    clusters
    classified
    findings
    results
}
