import kiln


def celadon_batch(count):
    shelf = kiln.Shelf()
    glazes = []
    for _ in range(count):
        pot = shelf.add("celadon")
        glazes.append(pot.glaze)
    return kiln.fire(shelf, 1280), glazes


celadon_batch(3)
