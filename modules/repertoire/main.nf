include { locate ; pick } from '../inputs'
include { MIXCR } from './mixcr'
include { ANNOTATE } from './annotate'
include { CLONES } from './clones'
include { COHORT } from './cohort'
include { TUNE } from './tune'
include { FOLD } from './fold'
include { EVALUATE } from './evaluate'
include { REPORT } from './report'

// Every gather states how many items it expects, so that nothing is computed from part of a cohort.
// In a process's input tuple, '-' is standard input: the task's settings and code digest, as JSON.
workflow REPERTOIRE {
    take:
    plan
    inputs

    main:
    references = inputs.map { given -> pick(given, ['germline', 'constant_genes']) }
    files = plan.flatMap { p -> p.files }
    patients = plan.flatMap { p -> p.patients }

    // Each file becomes a receptor table, raw reads by way of MiXCR if it was asked for.
    reads_for_mixcr = files.filter { f -> f.mixcr }.map { f -> [f.key, f.uris.collect { uri -> locate(uri) }, f.mixcr] }
    MIXCR(reads_for_mixcr)
    exported_files = MIXCR.out.table.join(files.map { f -> [f.key, f.spec] }).map { key, table, spec -> [key, table, [], spec] }
    listed_files = files.filter { f -> !f.mixcr }.map { f -> [f.key, locate(f.uris[0]), f.uris.drop(1).collect { uri -> locate(uri) }, f.spec] }
    ANNOTATE(listed_files.mix(exported_files), references)
    receptors = ANNOTATE.out.receptors

    // Each patient's files are pooled into samples and clustered into clones.
    receptors_by_patient = patients
        .flatMap { patient -> patient.files.collect { key -> [key, groupKey(patient.key, patient.files.size())] } }
        .join(receptors)
        .groupTuple(by: 1)
        .map { _keys, owner, folders -> [owner.toString(), folders] }
        .join(patients.map { patient -> [patient.key, patient.spec] })
    CLONES(receptors_by_patient)
    clones = CLONES.out.patient

    // The patients are compared, and the training data gathered.
    all_patients = clones
        .combine(plan)
        .map { _key, folder, p -> [groupKey(p.cohort, p.patients.size()), folder] }
        .groupTuple()
        .map { spec, folders -> [folders, spec.toString()] }
    COHORT(all_patients)
    cohort = COHORT.out.cohort

    // The models are tuned once for each group of patients, without that group.
    tuning_groups = plan.flatMap { p -> p.groups.collect { group -> [group.key, p.network, group.spec] } }
    TUNE(tuning_groups.combine(cohort))
    tuned = TUNE.out.tuned

    // They are fitted without each fold's patients in turn, and once on everyone who is not set aside.
    fits = plan.flatMap { p -> p.folds + [p['final']] }
    patients_by_fit = fits
        .flatMap { fit -> fit.patients.collect { key -> [key, groupKey(fit.key, fit.patients.size())] } }
        .join(clones)
        .groupTuple(by: 1)
        .map { _keys, fit, folders -> [fit.toString(), folders.toSorted { folder -> folder.name }] }
        .mix(fits.filter { fit -> !fit.patients }.map { fit -> [fit.key, []] })
    folds = fits
        .map { fit -> [fit.key, fit] }
        .join(patients_by_fit)
        .map { _key, fit, folders -> [fit.group, fit, folders] }
        .combine(tuned, by: 0)
        .combine(cohort)
        .combine(plan)
        .map { _group, fit, folders, start, everyone, p -> [fit.key, p.network, fit.spec, everyone, start, folders] }
    FOLD(folds)
    scores = FOLD.out.fold

    // The held-out scores are judged, and the report is drawn.
    final_fit = scores.join(plan.map { p -> [p['final'].key] }).map { _key, folder -> folder }
    held_out_scores = scores
        .join(plan.flatMap { p -> p.folds.collect { fold -> [fold.key] } })
        .combine(plan)
        .map { _key, folder, p -> [groupKey(p.evaluate, p.folds.size()), folder] }
        .groupTuple()
        .map { spec, folders -> [spec.toString(), folders] }
    EVALUATE(held_out_scores.combine(final_fit).combine(cohort), references)
    evaluation = EVALUATE.out.evaluation

    REPORT(evaluation.combine(plan.map { p -> p.report }))
    results = REPORT.out.results

    emit:
    receptors
    clones
    cohort
    tuned
    scores
    evaluation
    results
}
