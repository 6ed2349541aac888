import type { SpecialistCommand } from "../specialist.js";

export const command: SpecialistCommand = {
  summary: "write a design system with computed contrast, and audit the markup for accessibility",
  argument: { syntax: "[brief...]", about: "the product, its users and the feel that you want" },
  options: [
    { flags: "--platform <name>", about: "web, ios, android, react-native, flutter or desktop (default: detected)" },
    { flags: "--audit", about: "only audit the markup; needs no agent" },
  ],
  examples: ['gaffer design "a calm booking app for clinics"', "gaffer design --audit"],
};
