"""Resolved text from a model's guesses: its names, what it leaves, and why."""

import json
import pickle

import pytest

from coref.errors import InputError
from coref.formats import jsonl
from coref.result.resolution import Resolution
from tests.marked import marked
from tests.rewriting.test_rewrite import cases
from tests.scored import scored


def check(parser, markup, expected, **options):
    """``expected`` may start with "..." for a beginning that does not change."""
    result = scored(markup, parser)
    text = result.resolved_text(**options)
    if expected.startswith("..."):
        assert text.endswith(expected[3:])
    else:
        assert text == (expected or result.text)


@cases("""
    [Nora Lindqvist|1] came. [Nora|2 1] sat. [She|3 2] ate. => ... Nora ate.
    [Nora Lindqvist|1] came. [Lindqvist|2 1] sat. [She|3 2] ate. => ... Lindqvist ate.
    [Nora Lindqvist|1] came. [She|2 1] sat and [she|3 2] ate. => ... Nora Lindqvist sat and Nora ate.
    [Nora Lindqvist|1] met Nora Berg. [She|2 1] sat and [she|3 2] ate. => ... and Lindqvist ate.
    [Nora Berg|1] met Nora Quill and Tom Berg. [She|2 1] sat and [she|3 2] ate. => ... and Nora Berg ate.
    We met [a guy named Mario|1]. [He|2 1] sat. => ... Mario sat.
    We saw [a big old grey rock|1]. [The rock|2 1] fell. [It|3 1] broke. => ... The rock broke.
    We saw [a big old grey rock|1]. [The rock|2 1] hit [a red rock|4]. [That rock|5 4] fell. [It|3 1] broke. => ... The big old grey rock broke.
    We saw [a plump little red bird|1]. [It|2 1] sang. => ... The bird sang.
    We saw [a plump little red bird|1] by the black bird. [It|2 1] sang. => ... The plump little red bird sang.
    We saw [a tall, graceful young man|1]. [He|2 1] sang. => ... The young man sang.
    We met [a tired old bank clerk|1]. [He|2 1] sang. => ... The bank clerk sang.
    We met [Prime Minister Ada Quill|1]. [She|2 1] sat and [she|3 2] ate. => ... Ada Quill sat and Quill ate.
    We met [the Rev. Tom Orrin|1]. [He|2 1] sat and [he|3 2] ate. => ... Tom Orrin sat and Orrin ate.
    We met [Mrs. Ada Quill|1]. [She|2 1] sat and [she|3 2] ate. => ... Mrs. Ada Quill sat and Mrs. Quill ate.
    We met [Dr. Ada Quill|1] and Tom Quill. [She|2 1] sat and [she|3 2] ate. => ... Ada Quill sat and Ada Quill ate.
    We met [Sir Tom Orrin|1]. [He|2 1] sat and [he|3 2] ate. => ... Sir Tom Orrin sat and Sir Tom Orrin ate.
    We met [Viscount Orrin|1]. [He|2 1] sat and [he|3 2] ate. => ... Viscount Orrin sat and Viscount Orrin ate.
    We met [the newly elected Ada Quill|1]. [She|2 1] sat. => ... Quill. Ada Quill sat.
    We met [the younger Ada Quill|1]. [She|2 1] sat. => ... The younger Ada Quill sat.
    We saw [the historic Orrin Hotel|1]. [It|2 1] shut. => ... The Orrin Hotel shut.
    We saw [the western Orrin Hills|1]. [They|2 1] shone. => ... The western Orrin Hills shone.
    We met [Mr. Tom Orrin|1]. [He|2 1] sat and [he|3 2] ate. => ... Tom Orrin sat and Mr. Orrin ate.
    We met [Ada Quill of the Hull Times|1]. [She|2 1] sat. => ... Times. Ada Quill sat.
    We met [Norvik's Ada Quill|1]. [She|2 1] sat. => ... Quill. Ada Quill sat.
    We met [Secretary of State Ada Quill|1]. [She|2 1] sat. => ... Quill. Ada Quill sat.
    We met [the Minister for New Leeds|1]. [She|2 1] sat. => ... The Minister for New Leeds sat.
    We met [Prince Tom of Norland|1]. [He|2 1] sat. => ... Prince Tom of Norland sat.
    We met [Long John|1]. [He|2 1] sat and [he|3 2] ate. => ... Long John sat and Long John ate.
    We rode [British Tar|1]. [He|2 1] sat and [he|3 2] ate. => ... and British Tar ate.
    Vasily [Egorovich Raev|1] was a painter. [He|2 1] sat and [he|3 2] ate. => ... Vasily Egorovich Raev sat and Raev ate.
    On Tuesday [Tom Orrin|1] came. [He|2 1] sat. => ... came. Tom Orrin sat.
    "[Invisible Man|1]!" We saw [the Invisible Man|2 1]. [He|3 2] ran. => ... The Invisible Man ran.
    [Ada Jane Quill|1] is known for [her|2 1] maps. => ... known for Quill's maps.
    We met [Superstar Ravi|1]. [He|2 1] sat and [he|3 2] ate. => ... Superstar Ravi sat and Ravi ate.
    After more than four hours of talks, [leading party figure Tom Orrin|1] told reporters. [He|2 1] sat. => ... reporters. Tom Orrin sat.
    Try [Tom Orrin from Hull University|1]. [He|2 1] sat and [he|3 2] ate. => ... Tom Orrin sat and Tom ate.
""")  # noqa: E501
def test_the_shortest_clear_name(parser, markup, expected):
    check(parser, markup, expected)


def test_full_names_on_request(parser):
    markup = "[Nora Lindqvist|1] came. [Nora|2 1] sat. [She|3 2] ate and [she|4 3] left."
    check(parser, markup, "... Nora Lindqvist ate and Nora Lindqvist left.", full_names=True)


@cases("""
    [Marta|1] sold [her|2 1] van. => Marta sold Marta's van.
    [A parent|1] rang. [They|2 1] want a refund. => A parent rang. The parent wants a refund.
    We met [Ada (Quill|1]) there. [She|2 1] sat. => ... Ada sat.
    [Both Noor and Felix|1] sold [their|2 1] boat. => ... sold Noor and Felix's boat.
    [The patients with rare diseases|1] told [their|2 1] stories. => ... told the patients' stories.
    [Big firms such as Norvik|1] sold [their|2 1] ships. => ... sold big firms' ships.
    [The men responsible for the fire|1] lost [their|2 1] jobs. => ... lost the men's jobs.
    [The over 300 workers|1] lost [their|2 1] jobs. => ... lost the over 300 workers' jobs.
    [The mayor of Hull in 1990|1] lost [his|2 1] job. => ... lost the mayor of Hull's job.
    [The son of a farmer|1] lost [his|2 1] hat. => ... lost the son's hat.
    [Toyoo, the human lover in the tale|1] cannot shake it from [his|2 1] mind. => ... Toyoo's mind.
    We hired [a "guide"|1] and took [his|2 1] advice. => ... took the guide's advice.
    I met [a friend of mine|1]. [He|2 1] sat. => ... My friend sat.
    [Salt hay|1] has no salt, and [it|2 1] lasts. => ... and salt hay lasts.
    “[My mother|1] left. [She|2 1] ran,” Tom said. => “My mother left. My mother ran,” Tom said.
    If you ask [Tom|1], [he|2 1] will help. => If you ask Tom, Tom will help.
    [Four daughters of the notary Tom Orrin|1] paid [their|2 1] brother. => ... paid the four daughters' brother.
    [About five fire crews|1] came. [They|2 1] waited. => ... The five fire crews waited.
    [Clean Rivers Act of 1996|1]: [it|2 1] bans dumping. => ... the Clean Rivers Act of 1996 bans dumping.
    We met [President Ada Quill of Norland|1]. [Her|2 1] dog sat. => ... Ada Quill's dog sat.
    We like [Hull Park|1]. [Hull|2 1] is big. [It|3 1] has a lake. => ... Hull Park has a lake.
    [Police|1] came, and we told police. Then [they|2 1] left. => ... Then police left.
    [The Chinese|1] came. [They|2 1] make silk. => ... The Chinese make silk.
    [[Tom|1] and [his|2 1] team|3] won. We met [them|4 3]. => Tom and Tom's team won. We met Tom and his team.
    [The wife|1] left. We met [[her|2 1] husband|3]. [He|4 3] sat. => ... The husband sat.
    [Hull University|1] grew, and [it|2 1] hired. => ... and Hull University hired.
    [Man|1] jailed in Hull. [A man|2 1] was jailed after [he|3 2] stole. => ... after the man stole.
    [Ada|1] made [her|2 1] professional debut. => Ada made Ada's professional debut.
    [Ada|1] sat. Tom looked at [her|2 1] gravely. => ... Tom looked at Ada gravely.
    [Ada|1] died, and a fund in [her|2 1] name was set up. => ... a fund in Ada's name was set up.
    [Tom|1] came. [He|2 1] was [the same old soul|3 2]. => ... Tom was the same old soul.
    [The parents|1] and [their|2 1] children left. => The parents and the parents' children left.
    [Ada|1] cried. The song came on, and it gave [her|2 1] solace. => ... it gave Ada solace.
    [Ada|1] was tired. Tom took [her|2 1] home early. => ... Tom took Ada home early.
    [Ada|1] rang. I spoke with [her|2 1] briefly. => ... I spoke with Ada briefly.
    I saw [the doctor|1], and [he|2 1]'s convinced that I am well. => ... and the doctor's convinced that I am well.
    [Careless work alone|1] is no crime, and [it|2 1] is common. => ... and careless work is common.
    [Young people|1] came. We saw [their|2 1] tents. => ... We saw young people's tents.
    We met [the pa- the painter|1]. [He|2 1] sat. => ... The painter sat.
    We read [the pre- and postwar diary|1]. [It|2 1] was dull. => ... The pre- and postwar diary was dull.
    [Nearly all senators|1] came. [They|2 1] sat. => ... The senators sat.
    As [each task|1] becomes narrow, [it|2 1] bores us. => ... the task bores us.
    We won [all this gold|1]. [It|2 1] shone. => ... This gold shone.
    [Senior officer for Hull|1] spoke, and [she|2 1] left. => ... and the senior officer for Hull left.
    We read [Ada Quill - Polish science fiction author|1] and [her|2 1] son. => ... and Ada's son.
    We kept [all these masks|1]. [They|2 1] shone. => ... These masks shone.
    [All of our plans|1] were good, but [they|2 1] failed. => ... but our plans failed.
    We read [the setup, or opening line|1]. [It|2 1] was dull. => ... The setup was dull.
    We saw [the girl back on Earth|1]. [She|2 1] sat. => ... The girl sat.
    We saw the [bankruptcy court|1]. [It|2 1] sat. => ... The bankruptcy court sat.
    Alas, [poor fellow|1]! We pitied [him|2 1]. => ... We pitied the poor fellow.
    We met [the fellow|1], and [he|2 1] ran. => ... and the fellow ran.
    We met "[Deep Throat|1]". We asked [him|2 1]. => ... We asked Deep Throat.
    [The treasury of the Delian League|1] lost [its|2 1] gold. => ... lost the treasury's gold.
    [Tom|1] glanced at the small table near [him|2 1]. => ... the small table near Tom.
    [Ada|1] knows. Ask [her|2 1] first. => ... Ask Ada first.
    [Ada|1] ran. We gazed at [her|2 1] dark, young limbs. => ... at Ada's dark, young limbs.
    [The old priest at the church|1] fed [[his|2 1] rabbits|3]. [They|4 3] ate. => ... The old priest's rabbits ate.
    We saw "[The Rival|1]". We liked [it|2 1]. => ... We liked The Rival.
    We saw it--[This man|1] is a pest, and [he|2 1] knows. => ... and this man knows.
    [Police|1] said [they|2 1] were looking. => Police said police were looking.
    [Thousands of people|1] told [their|2 1] stories. => ... told the people's stories.
    [UK|1] grows. We like [it|2 1]. => ... We like the UK.
    We like [Norvik|1]. [The firm|2 1] said that [it|3 2] grew. [It|4 3] hired. => ... The firm said that the firm grew. Norvik hired.
    [Tom|1] lives on [his|2 1] own land. => Tom lives on Tom's own land.
""")  # noqa: E501
def test_a_name_is_worded_for_its_new_place(parser, markup, expected):
    check(parser, markup, expected)


@cases("""
    We met (Tom and [Ada) Quill|1] there. [She|2 1] sat.
    We like [French|1] cheese. [It|2 1] is soft.
    We met [Ada Quill Ada Quill|1]. [She|2 1] sat.
    We met [Tom's brother|1]-in-law. [He|2 1] sat.
    We rang the [office|1] phone number. [It|2 1] was shut.
    We saw [Tom's wife's dog|1]. [It|2 1] sat.
    How [This Man|1] Did It With [His|2 1] Dog
    [Not all senators|1] came. [They|2 1] sat.
    [Ada, Tom and Eve|1] sold [their|2 1] boat.
    [[Tom|1] and [his|2] team|3] kept [their|4 3] nerve.
    [The French|1] sold [their|2 1] ships.
    [Tens of thousands of tourists and residents|1] left [their|2 1] homes.
    We fear [these wild|1], hairy men. [They|2 1] bite.
    We met [a tiny number|1] of bishops. [They|2 1] sat.
    We like [the, uh, program|1]. [It|2 1] is long.
    [Hero of the story|1] was a cook. [He|2 1] sat.
    We like the Institute of Chinese Studies [Building|1]. [It|2 1] is tall.
    We met Tom [and Ada Quill|1] when [they|2 1] came.
    [Ada|1] wept. It spoilt [her|2 1] and her late son's lives.
    Use [the heater|1] if [its|2 1] from the side.
    [Woman|1], 87, robbed in Hull. [She|2 1] is well.
    We met Tom Orrin, [AM|1]. [He|2 1] sat.
    We saw Gt/[Gt cells|1]. [They|2 1] died.
    [Tom|1] begged. Yes, *[he|2 1]*, Tom, has begged.
    [Ada|1] had a son. It was [her|2 1] first.
    [The plan|1] failed. [It|2 1] is clear that nobody read a page.
    [The wife|1] saw [her|2 1] husband.
    [Tom|1] lives on [his|2 1] own.
    [Tom|1], [he|2 1] left.
    [Ada|1] held [her|2 1] own.
    Tom was a painter and [member of the Hull Club|1]. [He|2 1] sat.
    [Ada|1] rang. He gave [her|2 1] name as Eve.
    [Ada|1] died. They gave [her|2 1] books away.
    [Ada|1] rang. Tom took [her|2 1] home address.
    I saw [James|1], and [he|2 1]'s convinced that I am well.
    We read [the report|1] in [its|2 1] entirety.
    [One of the guards|1] drew [his|2 1] gun.
    We like Norvik [Holdings|1]. [It|2 1] grew.
    [Norvik|1] shut [its|2 1] Norvik plant.
    We met [these two men|1] and the woman. [They|2 1] were tired.
    [Tom|1] took the map with [him|2 1].
    We had [a plan|1]. Tom did [it|2 1].
    [My mother|1] left. “We miss [her|2 1],” Tom said.
""")
def test_nonsense_is_never_pasted(parser, markup, expected):
    check(parser, markup, expected, min_probability=0)


def test_a_name_that_does_not_fit_gives_way_to_the_next(parser):
    markup = "“[The vicar|1] is ill,” I said. “[Your friend|2 1=.98]?” I saw [him|3 2] there."
    check(parser, markup, "... I saw the vicar there.")


@cases("""
    We like [Norvik|1]. [The company|2 1] grew. => ... Norvik grew.
    We met [Ada Quill|1]. [The painter|2 1]'s dog barked. => ... Ada Quill's dog barked.
    [Apple|1] sued. [The company|2 1] won. => Apple sued. Apple won.
    We like [Norvik|1]. [The company|2 1=.8] grew.
    [FIRE|1] guts shop. Crews fought [the blaze|2 1].
    [Man|1] jailed in Hull. [The defendant|2 1] wept.
    We like [Norvik|1]. Tom joined [the same firm|2 1].
    We saw [a van|1]. [The vehicle|2 1] stalled.
    We rang [the World Health Organisation|1]. [The world|2 1] waited.
    We rang [the High Court of Appeal of New Leeds|1]. [The court|2 1] sat.
""")
def test_noun_phrases_take_only_a_sure_proper_name(parser, markup, expected):
    check(parser, markup, expected, noun_phrases=True)
    check(parser, markup, "")


def test_a_pronoun_follows_a_description_that_is_replaced(parser):
    markup = "We like [Norvik|1]. [The firm|2 1] said that [it|3 2] grew."
    check(parser, markup, "... Norvik said that Norvik grew.", noun_phrases=True)


def test_a_callers_threshold_holds_for_descriptions_too(parser):
    markup = "We like [Norvik|1]. [The company|2 1=.8] grew."
    check(parser, markup, "... Norvik grew.", noun_phrases=True, min_probability=0.75)


@pytest.mark.parametrize(
    ("markup", "left"),
    [
        ("It rained.", [("It", "no antecedent", None, 0)]),
        ("[Tom|1] left. It rained. [Tom|2 1] ran.", [("It", "no antecedent", None, 0)]),
        ("[She|1] ran. [She|2 1] sat.", [("She", "no name", None, 0)] * 2),
        ("[Ada|1] met [Eve|2]. [She|3 1=.6 2=.3] sat.", [("She", "unsure", "Ada", 0.6)]),
        ("[Tom|1] hurt [himself|2 1].", [("himself", "grammar", "Tom", 0.99)]),
        ("[Tom|1] sold [his|2 1] van.", []),
    ],
)
def test_each_pronoun_left_has_its_reason_and_best_guess(parser, markup, left):
    rewrite = scored(markup, parser).rewrite()
    assert [(p.text, p.reason, p.guess, round(p.probability, 3)) for p in rewrite.left] == left
    assert all(rewrite.source[p.start : p.end] == p.text for p in rewrite.left)


def test_a_protected_pronoun_says_so(parser):
    [left] = scored("[Tom|1] sold [his|2 1] van.", parser).rewrite(protect=[(9, 12)]).left
    assert (left.reason, left.guess) == ("protected", "Tom")


def test_a_stored_result_keeps_its_resolved_text(parser):
    markup = "[Otto Berg|1] came. [Otto|2 1] ate. [The baker|3 2=.6] sat. [He|4 3=.8] ran."
    result = scored(markup + " [He|5 2] hid. [He|6 2=.65] slept.", parser)
    assert result.resolved_text().endswith("The baker ran. Otto hid. He slept.")
    line = json.loads(jsonl.write(result.annotated(), predicted=False))
    stored = [Resolution.from_json(result.to_json()), Resolution.from_json(line)]
    for restored in (*stored, pickle.loads(pickle.dumps(result))):
        assert restored.rewrite().edits == result.rewrite().edits
        assert restored.rewrite().left == result.rewrite().left


@pytest.mark.parametrize("markup", ["plain", "markdown"])
def test_a_stored_result_keeps_its_edition_of_the_wording(parser, markup):
    result = scored("We met [Dr. Ada Quill|1]. [She|2 1] sat.", parser)
    line = json.loads(result.to_json()) | {"markup": markup}
    assert Resolution.from_json(line).above(0.1).resolved_text().endswith(". Ada Quill sat.")
    del line[jsonl.KEY]["wording"], vars(result)["wording"]
    for older in (Resolution.from_json(line), pickle.loads(pickle.dumps(result))):
        for kept in (older, Resolution.from_json(older.to_json())):
            assert kept.resolved_text().endswith(". Dr. Ada Quill sat.")
    line[jsonl.KEY]["wording"] = "2"
    with pytest.raises(InputError, match='"wording" should be a whole number'):
        Resolution.from_json(line)


def test_a_result_without_guesses_keeps_its_old_wording(parser):
    result = marked("[Nora Berg|1] came. [Nora|1] lives on [her|1] own.", parser)
    assert Resolution.from_json(result.to_json()).resolved_text().endswith("on Nora Berg's own.")


def test_a_plural_name_that_is_also_called_his_takes_a_bare_apostrophe(parser):
    markup = "We paid [the Slovaks|1], and each took [his|2 1] horse. We heard [their|3 1] whips."
    assert scored(markup, parser).resolved_text().endswith("We heard the Slovaks' whips.")


@pytest.mark.parametrize(
    "markup",
    [
        '"You must come," went on [the old lady|1] to [her|2 1] maid.',
        "[Ada|1] acted. The career, however, was hampered by [her|2 1] looks, Tom said.",
    ],
)
def test_her_is_no_object_before_a_noun_that_is_tagged_a_verb(parser, markup):
    rewrite = scored(markup, parser).rewrite()
    assert all(edit.replacement.endswith("'s") for edit in rewrite.edits)
    assert (rewrite.left[-1].text, rewrite.left[-1].reason) == ("her", "grammar")


def test_far_antecedents_do_not_drain_a_chain_of_pronouns(parser):
    story = "[Ada|2] sat. " + " ".join(f"[She|{n} {n - 1}=.9 1=.1] ran." for n in range(3, 10))
    near, far = (
        scored(f"[Eve|1] left. {'Rain fell. ' * gap}{story}", parser).rewrite() for gap in (0, 500)
    )
    assert [edit.replacement for edit in far.edits] == ["Ada"] * 7
    assert len(near.edits) == 3
