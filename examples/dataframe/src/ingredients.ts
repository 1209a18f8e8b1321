import { type ColumnTable, table } from "arquero";

// One worked example keeps even a very small model to the right columns.
export const pancakes = table({
  ingredient: ["flour", "milk", "eggs", "sugar", "butter"],
  quantity: ["200 g", "300 ml", "2", "1 tbsp", "25 g"],
  "allergy information": ["gluten", "dairy", "egg", "none", "dairy"],
});

/**
 * @user List the ingredients that I need to buy to cook pancakes, with quantity and allergy information.
 * @assistant {pancakes}
 * @prompt List the ingredients that I need to buy to cook {dish}, with quantity and allergy information.
 */
export declare function listIngredients(dish: string): Promise<ColumnTable>;
