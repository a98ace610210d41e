include { pick } from '../inputs'
include { PREPARE } from './prepare'
include { EMBED } from './embed'
include { CONSENSUS } from './consensus'
include { CLASSIFY } from './classify'
include { ASSESS } from './assess'
include { REPORT } from './report'

// Every gather states how many items it expects, so that nothing is computed from some of the fits.
workflow SUBTYPE {
    take:
    plan
    inputs

    main:
    files = ['expression', 'clinical', 'feature_symbols', 'sample_map']
    PREPARE(plan.map { p -> p.prepare }, inputs.map { given -> pick(given, files) }, inputs.map { given -> pick(given, files, 'validation_') })
    prepared = PREPARE.out.prepared
    matrices = PREPARE.out.splits
    scaling = PREPARE.out.scaling
    splits = matrices.map { archives -> [archives] }

    embeddings = plan.flatMap { p -> p.embeddings }
    EMBED(
        embeddings.flatMap { e -> e.batches.collect { batch -> [batch, e.network] } }.combine(splits).map { batch, network, archives ->
            [batch.key, network, batch.spec, archives.findAll { archive -> archive.baseName in batch.splits }]
        }
    )
    embedded = EMBED.out.points

    owners = embeddings.flatMap { e -> e.batches.collect { batch -> [batch.key, groupKey(e.key, e.batches.size())] } }
    points = owners.join(embedded).map { _key, owner, archive -> [owner, archive] }.groupTuple(sort: { archive -> archive.name })
    CONSENSUS(points.map { owner, archives -> [owner.toString(), archives] }.join(embeddings.map { e -> [e.key, e.spec] }).combine(splits))
    subtypes = CONSENSUS.out.clusters

    gathered = subtypes.combine(plan).map { folder, p -> [groupKey('clusters', p.embeddings.size()), folder] }
    clusters = gathered.groupTuple(sort: { folder -> folder.name }).map { _key, folders -> [folders] }
    CLASSIFY(clusters.combine(plan.map { p -> p.classify }).combine(prepared).combine(splits).combine(scaling))
    classified = CLASSIFY.out.classified

    ASSESS(
        clusters.combine(plan.map { p -> p.assess }).combine(prepared).combine(classified),
        inputs.map { given -> given.gene_sets ?: [] },
    )
    assessment = ASSESS.out.assessment
    REPORT(assessment.combine(plan.map { p -> p.report }))
    results = REPORT.out.results

    emit:
    prepared
    matrices
    scaling
    embedded
    subtypes
    classified
    assessment
    results
}
