"""The tutorial's patches still apply. The nightly run of ci/tutorial also builds and runs them."""

import subprocess
import unittest

from program import ROOT, ProgramTest


class Tutorial(ProgramTest):
    def follow(self, *arguments):
        command = [ROOT / "ci/tutorial", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def follow_page(self, text):
        (self.home / "page.md").write_text(text)
        return self.follow(self.home / "page.md")

    def test_patches_apply(self):
        done = self.follow("--patches-only")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_patch_that_does_not_apply_is_noticed(self):
        patch = "--- a/LICENSE\n+++ b/LICENSE\n@@ -1 +1 @@\n-no such line\n+another\n"
        self.assertIn("no longer applies", self.follow_page(f"```diff\n{patch}```\n").stderr)

    def test_wrong_status_or_output_is_noticed(self):
        for session, status in [
            ("$ echo one two three\none ... three\n$ false  # exits 1\n", 0),
            ("$ echo one\ntwo\n", 1),
            ("$ true  # exits 1\n", 1),
        ]:
            with self.subTest(session):
                self.assertEqual(self.follow_page(f"```console\n{session}```\n").returncode, status)


if __name__ == "__main__":
    unittest.main()
