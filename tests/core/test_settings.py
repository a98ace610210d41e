import pytest
from hypothesis import given
from hypothesis import strategies as st

from oncosift.errors import InputError
from oncosift.settings.inputs import CohortFiles, cohort_files
from oncosift.settings.parameters import Settings, parse_settings


def test_every_fault_is_reported_at_once_with_a_suggestion():
    with pytest.raises(InputError) as caught:
        parse_settings({"sample_sheet": "a.csv", "seed": "one", "subset": "stage"})
    misspelt, *typed = caught.value.faults
    assert "Did you mean --samplesheet?" in misspelt
    assert sorted(fault.split()[0] for fault in typed) == ["--seed", "--subset"]


def test_a_preset_gives_other_defaults_and_the_user_wins():
    assert parse_settings({"preset": "paper"}).models != parse_settings({}).models
    assert parse_settings({"preset": "paper", "models": "vj, shm"}).models == ("vj", "shm")


def test_text_stays_text():
    settings = parse_settings({"positive": "007", "event_value": 1, "untreated_value": False})
    assert (settings.positive, settings.event_value, settings.untreated_value) == ("007", "1", "false")


def test_every_cohort_input_has_an_independent_validation_twin():
    settings = parse_settings({"scale": "log10", "validation_time_unit": "days"})
    assert cohort_files(settings) == CohortFiles(scale="log10")
    assert cohort_files(settings, "validation_") == CohortFiles(time_unit="days")


@given(
    st.dictionaries(
        st.sampled_from(sorted(Settings.model_fields)) | st.text(max_size=8), st.text(max_size=8), max_size=4
    )
)
def test_any_typed_options_give_settings_or_faults_that_name_an_option(options):
    try:
        assert parse_settings(options).model_fields_set >= set(options)
    except InputError as error:
        assert all("--" in fault for fault in error.faults)


def test_every_number_has_an_upper_limit():
    schemas = Settings.model_json_schema()["properties"].items()
    numbers = [
        name
        for name, schema in schemas
        if any(kind.get("type") in ("integer", "number") for kind in schema.get("anyOf", [schema]))
    ]
    with pytest.raises(InputError) as caught:
        parse_settings(dict.fromkeys(numbers, "1000000000000"))
    assert "resamples" in numbers
    assert {fault.split()[0] for fault in caught.value.faults} == {f"--{name}" for name in numbers}
