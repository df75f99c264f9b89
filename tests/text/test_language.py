import doctest

import pytest

from fiducia.text.language import is_readable


@pytest.mark.parametrize(
    "text",
    ["", "ok", "😍😍", "10/10", "Tacos al pastor, chile con queso y tres leches", "Crème brûlée, pâté, coq au vin",
     "Muy bueno! The tacos were the best in town.", "The 麻婆豆腐 was great", "meh ¯\\_(ツ)_/¯", "𝐆𝐫𝐞𝐚𝐭 𝐟𝐨𝐨𝐝",
     "Khana bahut accha tha yaar", "खाना बहुत अच्छा था", "Pizza बढ़िया", "Bun bo hue, banh mi, pho tai"],
)  # fmt: skip
def test_readable(text):
    assert is_readable(text)


@pytest.mark.parametrize(
    "text",
    ["อาหารอร่อยมาก", "Pizza была холодная и невкусная", "这家的pizza很好吃", "الطعام لذيذ جدا", "బిర్యానీ చాలా బాగుంది",
     "맛있어요",
     "La pizza estaba fría y el servicio fue pésimo", "Les frites étaient très bonnes", "Das Essen war sehr lecker",
     "A comida não estava boa", "La pasta era molto buona", "Nasi goreng enak sekali", "जेवण खूप छान आहे"],
)  # fmt: skip
def test_unreadable(text):
    assert not is_readable(text)


def test_the_manual_is_true(request):
    result = doctest.testfile(
        str(request.config.rootpath / "docs/languages.md"), module_relative=False, encoding="utf-8"
    )
    assert result.attempted and not result.failed
