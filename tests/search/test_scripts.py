"""Words in any script, numbers with endings, and signs that change a sentence."""

import pytest

from replay import ClaudeCode


@pytest.mark.parametrize(
    ("word", "with_it", "without_it"),
    [
        ("दिल", "मेरा दिल खुश है।", "आज दाल बनी है।"),
        ("कर्म", "उसका कर्म अच्छा है", "उसका करम अच्छा है"),
        ("কাল", "কাল দেখা হবে", "কুল খাওয়া হবে"),
        ("பால்", "பால் வாங்கு", "பல் வலி"),
        ("ข้าว", "วันนี้กินข้าวที่บ้าน", "วันนี้อ่านข่าวที่บ้าน"),
        ("ปู", "ชอบกินปูมาก", "ปีนี้ร้อนมาก"),
        ("ເຂົ້າ", "ມື້ນີ້ກິນເຂົ້າແລ້ວ", "ມື້ນີ້ອ່ານຂ່າວແລ້ວ"),
        ("សាលា", "ខ្ញុំទៅសាលារៀន", "ខ្ញុំទៅផ្សារ"),
        ("ကျောင်း", "မနက်ဖြန်ကျောင်းသွားမယ်", "ထမင်စားပြီ"),
    ],
)
def test_marks_are_part_of_a_word(user, word, with_it, without_it):
    user.write("a.md", with_it)
    user.write("b.md", without_it)
    assert user.found(word) == ["a.md"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[("خادم", form) for form in ("الخادم", "والخادم", "بالخادم", "للخادم", "وخادم", "لخادم", "خادمنا", "خَادِم")],
        ("خادم", "خـــادم"),
        ("إعدادات", "الاعدادات"),
        ("قاعدة", "القاعده"),
        ("التزام", "الالتزام"),
        ("שרת", "שָׁרָת"),
        ("שרת", "השרת"),
        ("מחשב", "ובמחשב"),
        ("किताब", "किताबें"),
        ("ज़रूरत", "जरूरत"),
        ("சென்னை", "சென்னையில்"),
        ("504", "504s"),
        ("504", "504's"),
        ("1990", "1990s"),
        ("EC2", "EC2s"),
        ("250", "250ms"),
        ("1.5", "1.5s"),
        ("5xx", "504"),
    ],
)
@pytest.mark.parametrize("swapped", [False, True])
def test_forms_of_a_word_find_each_other(user, one, other, swapped):
    asked, written = (other, one) if swapped else (one, other)
    user.write("a.md", f"Seen: {written}.")
    user.write("b.md", "Seen: قادم, 404s, k8s.")
    assert user.found(asked) == ["a.md"]


def test_a_hashtag_keeps_its_marks(user):
    user.write("a.md", "Checkup #दिल")
    user.write("b.md", "Checkup #दाल")
    assert user.found("checkup", "--tag", "दिल") == ["a.md"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("disk < 10%", "disk > 10%"),
        ("disk ≤ 10", "disk ≥ 10"),
        ("disk == 0", "disk != 0"),
        ("disk is -5", "disk is 5"),
        ("disk is 1.25", "disk is 12.5"),
        ("disk costs $5", "disk costs €5"),
        ("disk is a * b", "disk is a / b"),
        ("disk && net", "disk || net"),
        ("disk uses C++", "disk uses C#"),
        ("disk ✅", "disk ❌"),
        ("disk दिल", "disk दाल"),
    ],
)
def test_a_sign_makes_another_fact(user, one, other):
    user.write("a.md", f"Alert when {one}")
    user.write("b.md", f"Alert when {other}")
    assert sorted(user.found("alert disk")) == ["a.md", "b.md"]


def test_markup_makes_no_other_fact(user):
    user.write("a.md", "Alert when disk < 10%, at once.")
    user.write("b.md", "> - **alert** when `disk<10%` — at once!")
    assert len(user.found("alert disk")) == 1


def test_the_opposite_of_what_was_injected_or_decided_is_news(user):
    user.write("a.md", "Page the quokka team when disk < 10%")
    host = ClaudeCode(user)
    assert "10%" in host.say("when is the quokka team paged", "We decided on load < 5. We decided on load > 5.")
    user.write("b.md", "Page the quokka team when disk > 10%")
    assert "b.md" in host.ask("page the quokka team")
    for text in (user("state"), user("summary", "today")):
        assert "load < 5" in text and "load > 5" in text
