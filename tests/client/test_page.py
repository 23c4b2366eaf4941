#!/usr/bin/python3
"""The web page, used in headless Chromium against a real daemon."""
import tempfile
import unittest

import browser
import harness

MARKUP = "<img src=x onerror=document.title=1></script>"


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.url = cls.enterClassContext(harness.daemon())
        cls.page = cls.enterClassContext(browser.chromium("--window-size=1400,900"))

    def setUp(self):
        self.page.visit(self.url)
        self.page.wait_for("#status", "cache")

    def tearDown(self):
        # A refusal is logged as a network error; anything else is a fault in a script or a breach of the policy.
        self.assertEqual([entry for entry in self.page.console() if entry["source"] != "network"], [])

    def marks(self, line):
        return self.page.texts(f"#glsl .line:nth-child({line}) .badge")

    def test_it_opens_with_hlsl_and_loads_nothing_else(self):
        self.page.wait_for("#hlsl", "SampleLevel")
        self.assertEqual(self.page.texts("#profile"), ["ps_5_0"])
        loaded = self.page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
        self.assertLessEqual(set(loaded), {self.url + "/v1/programs", self.url + "/v1/stats"})

    def test_loops_are_marked(self):
        self.assertEqual(self.marks(20), ["diverges on uv", "level 0"])
        self.assertEqual(self.marks(31), ["true gradients"])
        self.page.click("#gradients option:nth-child(2)")
        self.page.wait_for("#glsl .line:nth-child(20)", "true gradients")

    def test_the_call_graph_is_drawn(self):
        self.assertCountEqual(self.page.texts("#graph text"), ["main", "march", "blur", "depthAt"])
        self.assertEqual(len(self.page.texts("#graph .edge")), 3)
        self.assertEqual(self.page.texts("#graph g.divergent text"), ["march"])

    def test_overloads_share_a_box(self):
        self.page.retype("#source", "int f(int x) { return x; } int g() { return f(1); }\n"
                         "int f(bool x) { return g() + f(2); } void main() { gl_FragColor = vec4(f(true)); }")
        self.page.wait_for("#hlsl:not(.stale)", "gl_FragColor")
        self.assertCountEqual(self.page.texts("#graph text"), ["main", "f", "g"])
        self.assertEqual(len(self.page.texts("#graph .edge")), 3)

    def test_a_panel_is_enlarged_and_closed(self):
        def share_of_window():
            return self.page.evaluate("document.querySelector('#graph').clientWidth / innerWidth")

        self.page.click(".enlarge")
        self.assertGreater(share_of_window(), 0.9)
        self.page.click(".enlarge")
        self.assertLess(share_of_window(), 0.5)

    def test_reflection_and_statistics_are_shown(self):
        self.assertIn("Textures", self.page.texts("#reflection caption"))
        self.assertLessEqual({"heightMap", "sampler2D", "taps"}, set(self.page.texts("#reflection td")))
        self.page.visit(self.url)
        self.page.wait_for("#status", "cache hit")
        self.page.wait_for("#stats", "Hits")
        self.assertGreater(int(self.page.texts("#stats dd")[1]), 0)

    def test_typing_brings_an_error_on_its_line_and_then_hlsl(self):
        self.page.retype("#source", "void main() {\n\n gl_FragColor = glow;\n}")
        self.page.wait_for("#glsl .line:nth-child(3).error", "glow")
        self.page.click(".diagnostic")
        self.assertEqual(self.page.evaluate("document.activeElement.selectionStart"), len("void main() {\n\n"))
        self.page.retype("#defines", "glow=vec4(0.625)")
        self.page.wait_for("#hlsl:not(.stale)", "0.625")
        self.assertEqual(self.marks(3), [])
        self.assertEqual(self.page.texts("#glsl .line"), ["void main() {", "", " gl_FragColor = glow;", "}"])

    def test_stages_are_linked_and_shown_in_turn(self):
        self.page.click("#example option:nth-child(2)")
        self.page.wait_for("#hlsl", "rippleNormal")
        self.page.click("#stages button:first-child")
        self.assertEqual(self.page.texts("#profile"), ["vs_5_0"])
        self.assertEqual(self.page.texts("#stages .filled"), ["vert", "frag"])

    def test_markup_in_sources_and_messages_stays_text(self):
        self.page.retype("#source", f"// {MARKUP}\n#error {MARKUP}\n")
        self.page.wait_for("#diagnostics", "</script>")
        self.assertEqual(self.page.texts("#glsl .line")[0], f"// {MARKUP}")
        self.assertIn("<img", self.marks(2)[0])
        self.assertEqual(self.page.texts("img"), [])
        self.assertEqual(self.page.evaluate("document.title"), "Refract")

    def test_a_token_is_asked_for(self):
        with tempfile.NamedTemporaryFile("w") as tokens:
            print("a-token-for-the-page", file=tokens, flush=True)
            with harness.daemon("--token-file", tokens.name) as url:
                self.page.visit(url)
                self.page.wait_for("#status", "unauthorized")
                self.page.retype("#token", "a-token-for-the-page")
                self.page.wait_for("#hlsl", "march")
        self.page.click("#flip")
        self.page.wait_for("#diagnostics", "No reply from the daemon")


if __name__ == "__main__":
    if not browser.is_installed():
        harness.skip_all("chromium or chromedriver is missing; on Debian, install chromium-driver")
    harness.main()
